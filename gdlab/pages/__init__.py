"""The pages after the front page. Each is a script that Streamlit runs."""
