@echo off
rem Builds the Windows installer in dist\. Needs Python 3.11 or later and NSIS 3.
python "%~dp0environment.py" bundle || exit /b 1
"%~dp0..\.venv\Scripts\python.exe" "%~dp0freezing\build.py" %*
exit /b %errorlevel%
