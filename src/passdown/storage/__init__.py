"""Tables, transactions and migrations: the only code that knows a SQL dialect."""
