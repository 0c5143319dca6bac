"""Mirror axes in cluttered photographs."""

from zwidgets.symmetry.photographs.photo_axes import find_axes, snap_axis

__all__ = ["find_axes", "snap_axis"]
