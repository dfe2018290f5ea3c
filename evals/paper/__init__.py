"""`mindgate eval paper`: the experiments of the paper that mindgate is built on."""
