"""Many tables, or many seeds of one, over local cores or a Dask cluster."""
