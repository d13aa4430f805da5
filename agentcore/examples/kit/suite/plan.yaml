trials: 3
