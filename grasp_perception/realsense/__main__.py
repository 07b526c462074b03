from grasp_perception.realsense import main

main()
