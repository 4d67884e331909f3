def main():
    ngraph_version = "v0.23.0-rc.5"
    tf_version = "v1.14.0"
    return ngraph_version, tf_version
