/*
meaning: The length of an epoch, in seconds. It is 300 unless `--epoch-seconds` says otherwise.
*/
CREATE OR REPLACE TEMPORARY FUNCTION epoch_seconds() RETURNS BIGINT
RETURN 300
