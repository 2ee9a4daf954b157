"""Look after an installation: the doctor, the service, backups and bundles."""
