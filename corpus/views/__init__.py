"""The pages for uploading, finding and editing recordings."""
