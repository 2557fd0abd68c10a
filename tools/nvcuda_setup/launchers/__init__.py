"""Where Steam, Bottles, Heroic and Lutris keep their prefixes, and how they start programs there."""
