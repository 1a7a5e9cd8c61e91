"""Prepare ONNX graphs, and run them with OpenVINO or ONNX Runtime."""
