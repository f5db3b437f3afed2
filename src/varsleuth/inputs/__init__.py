"""What the user gives: variant calls, the case, the pedigree and gene panels."""
