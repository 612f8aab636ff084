#!/bin/sh
/usr/bin/python3 -m vkrunner run /home/user/suite/halve.yaml --case=halve_1 --driver=lavapipe --timeout=60 "$@"
