"""The MuJoCo cell: a stand-in for camera, arm and gripper, and the referee."""
