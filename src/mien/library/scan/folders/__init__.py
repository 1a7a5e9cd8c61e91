"""Which folders a scan covers, and what it leaves out of them."""
