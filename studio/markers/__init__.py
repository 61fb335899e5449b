"""Printed markers on flat, bent, folded and crumpled paper: their ids, shapes and poses."""
