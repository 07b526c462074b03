"""Messages to and from core types, QoS, TF, and the shell that every node shares.

Importing this package makes `tf2_msgs`, `control_msgs` and `vision_msgs` importable. A driver
that needs its maker's interfaces asks for them with `provide_interfaces`.
"""

from grasp_ros.missing_interfaces import provide_interfaces

provide_interfaces("control_msgs", "tf2_msgs", "vision_msgs")
