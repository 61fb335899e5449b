import numpy as np
from geometry.laws import repeatable
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from studio.geometry.pose import Pose, camera_centre, looking_along, nearest_rotation, rotation_angle, sphere_points

vectors = st.tuples(*[st.floats(-4, 4)] * 3).map(np.array)
rotations = vectors.map(lambda vector: Rotation.from_rotvec(vector).as_matrix())
poses = st.builds(Pose, rotations, vectors)


@repeatable
@given(poses, poses, vectors)
def test_composing_is_applying_in_turn(a_from_b, b_from_c, point):
    assert_allclose((a_from_b @ b_from_c).apply(point), a_from_b.apply(b_from_c.apply(point)), atol=1e-12)
    assert_allclose((a_from_b @ b_from_c).matrix, a_from_b.matrix @ b_from_c.matrix, atol=1e-12)


@repeatable
@given(poses)
def test_the_inverse_undoes_and_the_camera_stands_at_its_own_origin(pose):
    assert_allclose((pose @ pose.inverse()).matrix, np.eye(4), atol=1e-12)
    assert_allclose(pose.apply(camera_centre(pose)), 0, atol=1e-12)
    assert_allclose(Pose.from_matrix(pose.matrix).matrix, pose.matrix, atol=1e-12)


@repeatable
@given(st.lists(poses, min_size=1, max_size=4), poses, vectors)
def test_a_stack_acts_as_its_members_do(members, other, point):
    stack, points = Pose.stack(members), np.stack([point, -point, 2 * point])
    assert len(stack) == len(members)
    for index, member in enumerate(members):
        assert stack[index] == member
        assert hash(stack[index]) == hash(member)
        assert_allclose(stack.apply(point)[index], member.apply(point), atol=1e-12)
        assert_allclose(stack.apply(points)[index], member.apply(points), atol=1e-12)
        assert_allclose((other @ stack.inverse())[index].matrix, (other @ member.inverse()).matrix, atol=1e-12)


@repeatable
@given(st.tuples(vectors, vectors, vectors).map(np.array), rotations)
def test_the_nearest_rotation_is_proper_and_no_other_is_nearer(matrix, rival):
    nearest = nearest_rotation(matrix)
    assert_allclose(nearest @ nearest.T, np.eye(3), atol=1e-12)
    assert np.linalg.det(nearest) > 0
    assert np.linalg.norm(nearest - matrix) <= np.linalg.norm(rival - matrix) + 1e-9


@repeatable
@given(rotations, rotations)
def test_the_angle_agrees_with_scipy(first, second):
    assert_allclose(rotation_angle(first, second), Rotation.from_matrix(first.T @ second).magnitude(), atol=1e-7)


def test_looking_along_points_of_the_sphere():
    directions = sphere_points(200)
    assert_allclose(directions.mean(0), 0, atol=0.01)
    camera_from_world = looking_along(directions)
    assert_allclose(np.linalg.det(camera_from_world), 1)
    assert_allclose(camera_from_world[:, 2], directions)
    assert (camera_from_world[:, 1, 1] > 0).all()
