"""What researchers read: SQL, validation, the report and exports."""
