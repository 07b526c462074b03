# MoveIt's parameters that are the same for every arm. The URDF, the SRDF and the limits are made
# from the cell and its robot file. No controller is named, so MoveIt can move nothing.
# MoveItPy crashes without a manager. This one knows only the controllers that it is told of.
moveit_controller_manager: moveit_simple_controller_manager/MoveItSimpleControllerManager
moveit_manage_controllers: false

planning_pipelines:
  pipeline_names: [ompl, pilz_industrial_motion_planner]

robot_description_kinematics:
  arm:
    kinematics_solver: kdl_kinematics_plugin/KDLKinematicsPlugin
    kinematics_solver_timeout: 0.05

ompl:
  planning_plugins: [ompl_interface/OMPLPlanner]
  request_adapters:
    - default_planning_request_adapters/CheckStartStateBounds
    - default_planning_request_adapters/CheckStartStateCollision
  response_adapters:
    - default_planning_response_adapters/AddTimeOptimalParameterization
    - default_planning_response_adapters/ValidateSolution
  totg: {path_tolerance: 0.01, resample_dt: 0.05}
  arm:
    enforce_joint_model_state_space: true
    longest_valid_segment_fraction: 0.0005

pilz_industrial_motion_planner:
  planning_plugins: [pilz_industrial_motion_planner/CommandPlanner]
  request_adapters:
    - default_planning_request_adapters/CheckStartStateBounds
    - default_planning_request_adapters/CheckStartStateCollision
  response_adapters:
    - default_planning_response_adapters/ValidateSolution
