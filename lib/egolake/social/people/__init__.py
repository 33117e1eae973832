"""Who is who: groups each day's faces into face sets, and a wearer's face sets into people."""
