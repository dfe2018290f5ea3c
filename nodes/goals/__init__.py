"""What a character wants: the Reasoner chooses a goal, and the Planner finds the steps."""
