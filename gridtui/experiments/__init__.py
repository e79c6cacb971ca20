"""Many runs, their statistics and their exports."""
