"""A map of the carton made from the truth, so that what is built on it can be held to tight bounds."""

from functools import cache

import cv2
import numpy as np

from studio.geometry.pose import camera_centre
from studio.geometry.pyramid import Pyramid
from studio.scanning.features import LENGTH, find_features
from studio.scanning.maps import Keyframe, ObjectMap
from studio.scanning.views import Lookout
from studio.synthesis import carton


@cache
def exact_map():
    take, points, keyframes = carton.walk_round(12), np.zeros((0, 3)), []
    for index, pixels in enumerate(carton.film(take)):
        pose = take.camera_from_carton[index]
        lookout = Lookout.at(pose.apply(carton.corners_between(carton.BOUNDS)), carton.CAMERA, 256, 1, 10)
        picture, view = lookout.picture(Pyramid(pixels)), lookout.view_from_camera @ pose
        mask = lookout.picture(Pyramid(carton.silhouette(pose) * np.uint8(255))) > 127
        inner = cv2.erode(mask.view(np.uint8), np.ones((7, 7))) > 0
        found = find_features(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), 300, inner)
        eye, rays = camera_centre(view), lookout.camera.rays(found.pixels) @ view.rotation
        hits = eye + rays * ((carton.BOUNDS[:, None] - eye) / rays).min(0).max(1, keepdims=True)
        own, descriptors = len(points) + np.arange(len(hits)), (found.descriptors * LENGTH).clip(0, 255).astype("u1")
        turn, points = lookout.view_from_camera.rotation, np.vstack([points, hits])
        keyframes.append(Keyframe(index, lookout.camera, turn, view, picture, mask, own, found.pixels, descriptors))
    return ObjectMap(points, np.zeros(points.shape, np.uint8), tuple(keyframes), scaled=True)
