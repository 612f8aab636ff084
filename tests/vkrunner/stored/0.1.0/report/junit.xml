<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="vkrunner" tests="4" failures="1" errors="0" skipped="0" time="0.982">
<testsuite name="vkrunner" tests="4" failures="1" errors="0" skipped="0" time="0.982">
<properties><property name="device" value="llvmpipe (LLVM 23.1.1, 256 bits), llvmpipe Mesa 26.2.3 (LLVM 23.1.1), Vulkan 1.4.354"/></properties>
<testcase classname="vkrunner" name="converted" time="0.576375" file="suite/converted.yaml"/>
<testcase classname="vkrunner" name="halve_0" time="0.010113" file="suite/halve.yaml"/>
<testcase classname="vkrunner" name="halve_1" time="0.369190" file="suite/halve.yaml"><failure type="Fail" message="Fail: suite/halve.yaml:7: 4 of 4 values of pairs differ">suite/halve.yaml:7: 4 of 4 values of pairs differ
  [0].half_of_it: got 0.0 (0x00000000), expected 1.0 (0x3f800000)
  [1].half_of_it: got 1.0 (0x3f800000), expected 2.0 (0x40000000)
  [2].half_of_it: got 2.0 (0x40000000), expected 3.0 (0x40400000)
  [3].half_of_it: got 3.0 (0x40400000), expected 4.0 (0x40800000)</failure></testcase>
<testcase classname="vkrunner" name="script" time="0.026529" file="suite/script.amber"/>
</testsuite>
</testsuites>
