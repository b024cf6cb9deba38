# Everything in this module is for other Cython modules; see _rules.pxd.
