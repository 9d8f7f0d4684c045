"""The `septet` command. Each module holds the commands of one kind, or one kind of output."""
