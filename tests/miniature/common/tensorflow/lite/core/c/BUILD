exports_files(["c_api.h"])
