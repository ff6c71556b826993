"""Shoes and devices that are not live."""
