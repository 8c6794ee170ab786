# One folder for each target, and for what targets share.
