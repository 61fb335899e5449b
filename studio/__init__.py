"""Pose Studio: where is this camera, relative to something I know?

Each name is imported on first use, so that `import studio` is quick.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "calibration.board": ("Board",),
    "calibration.prior": ("FocalPrior",),
    "calibration.result": ("Calibration",),
    "coverage.aiming": ("aimed", "aimed_at"),
    "coverage.goals": ("Goals", "Level", "Mount", "Requirement", "Zone"),
    "coverage.layout": ("Layout", "PlacedCamera"),
    "coverage.lenses": ("datasheet_camera",),
    "coverage.summary": ("summarise",),
    "coverage.venue": ("Shape", "Venue"),
    "formats.webcam": ("Webcam",),
    "geometry.box": ("Box",),
    "geometry.camera": ("Camera",),
    "geometry.mesh": ("Mesh",),
    "geometry.pairs": ("PointPair",),
    "geometry.pose": ("Pose", "camera_centre"),
    "geometry.symmetry": ("Axis", "Symmetries"),
    "markers.result": ("Marker", "MarkerPose"),
    "operations.adding": ("add_files",),
    "operations.annotating": ("accept_proposals", "label_object", "object_symmetries", "remove", "undo"),
    "operations.batch": ("batch",),
    "operations.camera_export": ("export_camera",),
    "operations.boards": ("print_board",),
    "operations.calibrate": ("calibrate", "calibrate_shots", "calibration_json"),
    "operations.calibrating": ("add_calibration",),
    "operations.calibration_pictures": ("calibration_overlay", "calibration_plot", "undistort"),
    "operations.coverage": (
        *("camera_view", "compare_layouts", "cover_venue", "export_coverage"),
        *("load_layout", "preset_lens", "save_cameras", "suggest_cameras"),
    ),
    "operations.venue_report": ("coverage_report",),
    "operations.demo": ("demo",),
    "operations.detectors": ("train_project",),
    "operations.doctor": ("doctor",),
    "operations.estimate": ("Estimate", "estimate", "warm_up"),
    "operations.together": ("Boxed", "estimate_together"),
    "operations.evaluate": ("evaluate",),
    "operations.exporting": ("export",),
    "operations.find": ("find_objects",),
    "operations.files": ("relink",),
    "operations.frames": ("open_frames",),
    "operations.importing": ("import_dataset",),
    "operations.inputs": ("load_mesh", "load_photo"),
    "operations.inspecting": ("inspect_file",),
    "operations.landmarking": ("mount_marker", "remove_landmark", "set_signs", "stand_landmark"),
    "operations.landmarks": ("add_landmark",),
    "operations.locating": ("Locator", "locate", "location_json"),
    "operations.map_mesh": ("map_mesh",),
    "operations.marker_overlay": ("marker_overlay",),
    "operations.marker_sample": ("make_marker_sample",),
    "operations.marker_series": ("find_markers_in",),
    "operations.marker_sheets": ("print_markers",),
    "operations.markers": ("find_markers", "load_dictionary", "marker_json"),
    "operations.merging": ("merge", "take_theirs"),
    "operations.overlay": ("overlay",),
    "operations.placing": ("place_by_calibration", "place_by_object", "place_by_pairs"),
    "operations.prelabel": ("prelabel",),
    "operations.projects": ("create_project", "open_project", "read_document", "store_proposals"),
    "operations.propagate": ("follow", "propagate"),
    "operations.reach": ("export_phone_coverage", "phone_coverage"),
    "operations.sample": ("make_sample", "make_sample_venue"),
    "operations.scan_sample": ("make_scan_sample",),
    "operations.maps": ("load_map", "save_map"),
    "operations.scanning": ("propose_objects", "scan_object"),
    "operations.tracking": ("export_overlay", "export_trajectory", "track_objects"),
    "operations.track_overlay": ("track_overlay",),
    "operations.videos": ("extract_frames",),
    "operations.segment": ("save_mask", "segment"),
    "operations.shots": ("calibrate_project", "read_shots"),
    "operations.sites": ("Site", "load_venue", "open_site", "store_site"),
    "operations.status": ("project_status",),
    "operations.surveying": ("inspect_venue",),
    "operations.symmetries": ("detect_symmetries",),
    "operations.targets": ("Shot", "Target"),
    "operations.train": ("train", "train_markers"),
    "operations.venues": ("store_layout",),
    "operations.voxels": ("query_voxel",),
    "positioning.landmarks": ("Sign",),
    "positioning.printed": ("PrintedMarker",),
    "runtime.errors": ("Cancelled", "StudioError"),
    "runtime.progress": ("Progress",),
    "scanning.frame": (
        *("point_at", "point_between", "sized_by_points", "sized_by_side"),
        *("squared", "turned", "with_axes", "with_origin"),
    ),
    "scanning.maps": ("ObjectMap", "Tracked"),
    "segmentation.prompt": ("Prompt",),
    "web.server": ("serve",),
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = list(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'studio' has no attribute '{name}'")
    return getattr(import_module(f"studio.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
