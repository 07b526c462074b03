from grasp_bringup.cli import main

main()
