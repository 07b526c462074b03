"""The planner on moveit_py. `worker` and `scene` run in a process of their own."""
