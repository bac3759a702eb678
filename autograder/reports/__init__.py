"""Everything that is made from the gradebook: tables, feedback pages and the class report."""
