"""Messages to and from core types, QoS, TF, and the shell that every node shares.

Importing this package makes `tf2_msgs`, `control_msgs` and `vision_msgs` importable.
"""

from grasp_ros.missing_interfaces import provide_interfaces

provide_interfaces()
