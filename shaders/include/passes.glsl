const uint PASS_SURFACE = 0, PASS_OUTLINE = 1, PASS_GROUND_SHADOW = 2, PASS_SHADOW_MAP = 3, PASS_DATA = 4, PASS_WIRE = 5;
layout(constant_id = 0) const uint PASS = PASS_SURFACE;
