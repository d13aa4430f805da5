trials: 3
step_cap: 20
time_limit: 120
