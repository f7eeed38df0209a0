"""The parts of the Explore, Campaigns and Products pages, and their block on the queue's card."""
