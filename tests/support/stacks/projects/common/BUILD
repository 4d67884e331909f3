exports_files(glob(["*.*"]))
