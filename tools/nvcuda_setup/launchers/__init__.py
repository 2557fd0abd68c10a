"""Where Steam, Bottles and Lutris keep their prefixes."""
