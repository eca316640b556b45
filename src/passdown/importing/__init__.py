"""Reading sheets and documents into a store."""
