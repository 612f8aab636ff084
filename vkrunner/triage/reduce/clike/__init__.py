"""Passes over the languages that look like C: GLSL, OpenCL C, HLSL and Slang."""
