"""Files and HTML pages that present results."""
