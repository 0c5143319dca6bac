"""From checked pictures to coefficients and back. The families add names and checks."""
