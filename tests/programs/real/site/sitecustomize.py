"""Makes fetched wheels look installed, also to the processes that a program starts."""

import os
import site

for folder in os.environ["PYTHONPATH"].split(os.pathsep):
    site.addsitedir(folder)
    # NVIDIA's Python packages look for its libraries there.
    if os.path.isdir(os.path.join(folder, "nvidia")):
        site.USER_SITE = folder
