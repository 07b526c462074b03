"""The subcommands of `grasp`. Each imports its heavy libraries only when it runs."""
