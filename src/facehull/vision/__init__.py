"""From pixels to described faces: detectors, alignment, descriptors, tracking and the model files."""
