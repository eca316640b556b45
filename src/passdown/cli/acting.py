"""Commands for procedures and approvals."""
