"""The model APIs. Each `answer` records what a request tells the model, and plays the next turn."""
