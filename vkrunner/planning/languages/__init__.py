"""One module for each shader language, which compiles a stage to SPIR-V."""
