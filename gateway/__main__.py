"""`python -m mindgate.gateway` is the `mindgate` command."""

from mindgate.gateway.cli.main import main

main()
