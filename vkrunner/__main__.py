from vkrunner.cli import main

main()
