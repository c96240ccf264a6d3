#!/usr/bin/python3
"""Replays a RenderDoc capture, and prints as JSON each pass with its shaders, and the resources' names.

usage: replay_capture.py CAPTURE.rdc
"""

import json
import sys
from typing import Any

import renderdoc  # type: ignore[import-not-found]

STAGES = ("Vertex", "Geometry", "Fragment", "Compute")


def walk(replay: Any, actions: Any, path: str, names: dict[Any, str], passes: dict[str, list[str]]) -> None:
    for action in actions:
        if action.flags & renderdoc.ActionFlags.PushMarker:
            inner = f"{path}/{action.customName}".lstrip("/")
            passes.setdefault(inner, [])
            walk(replay, action.children, inner, names, passes)
        elif action.flags & (renderdoc.ActionFlags.Drawcall | renderdoc.ActionFlags.Dispatch) and not passes[path]:
            replay.SetFrameEvent(action.eventId, False)
            stages = STAGES[3:] if action.flags & renderdoc.ActionFlags.Dispatch else STAGES[:3]
            shaders = (replay.GetPipelineState().GetShader(getattr(renderdoc.ShaderStage, name)) for name in stages)
            passes[path] = [names[shader] for shader in shaders if shader in names]


def main() -> None:
    renderdoc.InitialiseReplay(renderdoc.GlobalEnvironment(), [])
    capture = renderdoc.OpenCaptureFile()
    result, replay = capture.OpenFile(sys.argv[1], "", None), None
    if result.OK():
        result, replay = capture.OpenCapture(renderdoc.ReplayOptions(), None)
    if replay is None:
        sys.exit(f"{sys.argv[1]}: {result.Message()}")
    names = {resource.resourceId: resource.name for resource in replay.GetResources()}
    passes: dict[str, list[str]] = {}
    walk(replay, replay.GetRootActions(), "", names, passes)
    print(json.dumps({"passes": passes, "resources": sorted(set(names.values()))}, indent=1))
    replay.Shutdown()
    capture.Shutdown()
    renderdoc.ShutdownReplay()


if __name__ == "__main__":
    main()
