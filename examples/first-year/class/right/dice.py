import random

sides = int(input("Sides: "))
print(f"You rolled {random.randint(1, sides)}.")
