"""What every interface needs before it imports anything else."""

VERSION = "0.2.0"
DEFAULT_TIMEOUT = 60.0  # seconds for a case
DEFAULT_DIAGNOSIS_SECONDS = 10.0  # for each failure
